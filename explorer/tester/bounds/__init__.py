"""Upper bounds on the best correlation. `docs/paper.md` proves each one."""
