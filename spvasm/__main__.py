import sys

from spvasm.cli import main

sys.exit(main())
