"""`python -m farfield` is the `farfield` command."""

from farfield_command import main

if __name__ == "__main__":
    main()
