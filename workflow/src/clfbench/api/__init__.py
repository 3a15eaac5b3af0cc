"""What `import clfbench` offers."""
