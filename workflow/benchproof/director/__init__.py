"""Does the rubric score meaning or wording? Items, answers, checks, scores, then an audit of the scorers."""
