"""What a message asks for, and which order it means. No language model is involved."""
