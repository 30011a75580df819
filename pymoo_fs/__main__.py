"""`python -m pymoo_fs` is the `pymoo-fs` command."""

from pymoo_fs.cli import main

if __name__ == "__main__":
    main()
