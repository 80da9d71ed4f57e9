"""`python cli.py …` is `sscls …`."""

from keras_sscls.commands import main

if __name__ == "__main__":
    main(prog_name="sscls")
