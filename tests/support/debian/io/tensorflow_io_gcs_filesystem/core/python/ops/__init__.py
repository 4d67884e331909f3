try:
    raise NotImplementedError("no plug-in")
except NotImplementedError as e:
    reason = str(e)
