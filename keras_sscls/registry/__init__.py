"""Every kind of the five parts, each registered once with its settings, defaults and abilities."""
