"""Plans: reading them, drafting them, and driving a run of one."""
