"""`memory-ci audit`: the user's own agent judges what no rule can, and its evidence is checked.

main        the command line, and the report
syn         the questions that are put to `syn`
statements  the lines of the memory, as `syn` lists them
change      which of them a change bears on
brief       puts them to an agent, in parts; task.txt says what it is to do
answer      reads what the agent answers, which is not trusted
evidence    whether a verdict stands
outcome     what the answers so far come to
tree        the files as Git sees them, which is all that counts as evidence
patch       the replacements, as a patch
agents      starts an installed agent so that it can only read
session     takes that agent through a whole brief

Nothing else in the package imports this one.
"""
