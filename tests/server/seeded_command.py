"""The `fridgefeast` command with fixed entropy. A server's workers import this module too, and so have the same."""

import sys

from fridgefeast_env.cli import main
from tests import entropy

entropy.start_again()

if __name__ == "__main__":
    sys.exit(main())
