"""Python threads whose waits are known."""
import os
import threading
import time


def read_pipe(descriptor):
    os.read(descriptor, 1)


def nap():
    time.sleep(0.5)


def main():
    reading, writing = os.pipe()
    thread = threading.Thread(target=read_pipe, args=(reading,))
    thread.start()
    nap()
    os.write(writing, b"x")
    thread.join()


main()
