"""What starts from a model's statistics: inference, diagnostics, the audit and worksheets."""
