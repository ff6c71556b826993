"""The guided set-up of the overhead camera, in a browser."""
