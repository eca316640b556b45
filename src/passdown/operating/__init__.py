"""What crosses every part of a store: erasure, health and backup."""
