"""Reading what a model wrote: its JSON, its reasoning and its markup."""
