"""Second looks at a function, with queries outside any budget. They change no result."""
