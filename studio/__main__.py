import atexit
import gc
import signal

COLLECTIONS = 2000, 10, 200
"""The collector's thresholds. With Python's own, importing torch sets off one full collection after another."""


def main() -> None:
    # Until the command takes it over, Ctrl-C just ends the process: there is nothing to tidy or to tell.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    gc.set_threshold(*COLLECTIONS)
    # The last collection would only take apart what the system is about to free.
    atexit.register(gc.freeze)
    from studio.cli import main as command

    command.main()


if __name__ == "__main__":
    main()
