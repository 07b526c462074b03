int8 UNKNOWN = -1
int8 FALSE = 0
int8 TRUE = 1
int8 val
