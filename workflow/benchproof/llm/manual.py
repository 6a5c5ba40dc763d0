def sheets_digest() -> str:
    return ""
