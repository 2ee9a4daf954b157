"""A table of all agents, with the selected one beside it.

columns     what each column shows of an agent, and how it sorts
table       which columns fit, and a row as lines
roster      the filter, the order, the selection and the marks
title       its first line
details     what stands beside the table
answering   lets a key answer only the request that is on the screen
actions     what the other keys do to sessions
comparison  the work of several agents on one prompt, side by side
view        puts these together
"""
