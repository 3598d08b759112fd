"""The forgiving reader: claims as people type them, to terms with shapes."""
