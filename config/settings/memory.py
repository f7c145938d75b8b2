from config.settings.environment import setting

MEMORY_CATALOGUE = setting("MEMORY_CATALOGUE", "", "A TOML file of the shop's own attributes to remember.")
MEMORY_EXAMPLES = setting("MEMORY_EXAMPLES", "", "A folder of the shop's own example sentences to learn facts from.")
MEMORY_LLM_EXTRACTION = setting("MEMORY_LLM_EXTRACTION", True, "Whether a configured LLM also looks for memories.")
MEMORY_LLM_IMPORTS = setting("MEMORY_LLM_IMPORTS", False, "Whether it reads imported chats too, one call a statement.")
MEMORY_REVIEW_DAYS = setting("MEMORY_REVIEW_DAYS", 30, "Days after which a memory that nobody reviewed is dropped.")
MEMORY_SUMMARY_TURNS = setting("MEMORY_SUMMARY_TURNS", 10, "An open chat is summarised every so many turns.")
MEMORY_SUMMARY_MINUTES = setting("MEMORY_SUMMARY_MINUTES", 10, "An open chat is summarised every so many minutes.")
MEMORY_MAX_FACTS = setting("MEMORY_MAX_FACTS", 300, "Memories for one customer, past which the weakest go.")
MEMORY_MAX_SUMMARIES = setting("MEMORY_MAX_SUMMARIES", 100, "Summaries for one customer, past which the oldest merge.")
