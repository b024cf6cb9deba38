"""`python -m syntactic_w2v` is the `syntactic-w2v` command."""

from .cli import main

if __name__ == "__main__":
    main(prog_name="syntactic-w2v")
