def has_target(answer, target):
    return target in answer
