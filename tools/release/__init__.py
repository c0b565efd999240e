"""What a release needs beside the scripts in ci/official."""
