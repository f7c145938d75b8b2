GRANTS = {"support": ["view_trace"]}
