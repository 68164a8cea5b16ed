"""`review`: where a curator decides which episodes, and which of their steps, to train on."""
