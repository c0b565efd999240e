"""Times the installed wheel beside other frameworks.

Workers load this package under another name, since `tensorflow` may be a peer there. So its
modules import each other relatively.
"""
