"""The classifiers that the training rows use, each written for every framework."""
