"""Runs a command, and writes the peak memory of its largest process to a file, in bytes:  peak.py FILE COMMAND...

Linux counts into a process's peak that of the memory which exec() replaced, and so the peak of whatever started it. A
benchmark's own may be gigabytes. This process is new, and its few megabytes are below those of any PETSc program.
"""
import os
import sys

if __name__ == "__main__":
    path, *command = sys.argv[1:]
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    with open(path, "w") as file:
        print(1024 * usage.ru_maxrss, file=file)
    sys.exit(status != 0)
