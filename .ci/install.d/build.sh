# What compiling SQLite takes.
debian build-essential python3
