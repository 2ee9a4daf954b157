import sys

from termdeck.cli.entry import main

sys.exit(main())
