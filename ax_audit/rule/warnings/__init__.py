def warning_for(p, r, o):
    return None


def resumes_cancelled(p, r):
    return None
