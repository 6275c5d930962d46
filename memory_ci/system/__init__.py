"""What the gate and the commands need of the machine, with the standard library alone.

arguments, text          the command line, and what is safe to print
redaction, tokens        withholding secrets, and the generated patterns that mark them
errors, reasons          exit codes, and the gate's reasons to deny
files, walk              reading and listing
git, child, interrupts   other programs, and signals
shapes                   strict JSON
progress                 a status line on a terminal
"""
