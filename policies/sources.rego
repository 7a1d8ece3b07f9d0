package keystone

# Code-host connections and other background work manage sources of every classification.
ceilings contains "restricted" if input.subject.kind == "system"

# Administrators keep every shared source running, which shows them its address and its state but nothing that it holds.
keeps_sources_running if {
	administrator
	input.action in {"source:monitor", "source:sync"}
	not in_personal_space
}

permits contains "administrators watch and sync every shared source" if keeps_sources_running

ceilings contains "restricted" if keeps_sources_running
