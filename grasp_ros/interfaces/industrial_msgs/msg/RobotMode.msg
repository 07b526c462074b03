int8 UNKNOWN = -1
int8 MANUAL = 1
int8 AUTO = 2
int8 val
