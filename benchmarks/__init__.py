"""Speed, memory and quality beside peers. Run each as `python -m benchmarks.NAME`."""
