"""What other libraries, such as Keras and Sonnet, need beyond the public API."""
