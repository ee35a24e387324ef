std = "lua54"
max_line_length = 120
exclude_files = { "build" }
files["spec"] = { std = "+busted" }
files["lua/varsel/core"] = { unused_args = false, ignore = { "241/core" } }
files["spec/host"] = { read_globals = { "varsel" } }
files["examples/host"] = { read_globals = { "varsel", "sensors", "strength", "show_progress" } }
