"""The marking app: a web app on the loopback address, which needs only an output folder."""
