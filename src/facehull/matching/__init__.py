"""From descriptors to names.

A method says *who* among the enrolled a face is. Its likeness to that person says *whether* it is anyone enrolled at
all, against a threshold that calibration sets in one way for every engine and method.
"""
