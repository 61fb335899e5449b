import signal


def main() -> None:
    # Until the command takes it over, Ctrl-C just ends the process: there is nothing to tidy or to tell.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from studio.cli import main as command

    command.main()


if __name__ == "__main__":
    main()
