"""The rules of inference. Each module has one family of them, as its class `Rules`."""
