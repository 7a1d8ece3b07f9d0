package keystone_test

indexing_system := {"kind": "system", "id": "", "organisation_id": "acme"}

test_keystone_itself_reaches_every_classification if {
	ask(indexing_system, "context:space:admin", {"space": space("project", [])}).ceiling == "restricted"
}

test_only_keystone_ties_a_source_to_a_connection if {
	ask(indexing_system, "source:connect", {}).allow
	not ask(someone("owner"), "source:connect", {}).allow
}

test_an_administrator_watches_and_syncs_shared_sources_without_a_grant if {
	ask(someone("member"), "source:sync", {"space": space("project", ["admin"])}).allow
	not ask(someone("member"), "source:monitor", {}).allow
	every action in ["source:monitor", "source:sync"] {
		ask(someone("admin"), action, {"space": space("project", [])}).ceiling == "restricted"
		ask(someone("admin"), action, {"space": space("project", ["reader"])}).ceiling == "restricted"
		not ask(someone("admin"), action, {"space": space("personal", [])}).allow
		not ask(someone("member"), action, {"space": space("project", ["writer"])}).allow
	}
}

test_a_key_watches_and_syncs_only_the_sources_within_its_reach if {
	home := {"space": space("organisation", []), "target": {"type": "source"}}
	ask(api_key("read"), "source:monitor", home).allow
	not ask(api_key("read"), "source:sync", home).allow
	every action in ["source:monitor", "source:sync"] {
		ask(api_key("read_write"), action, home).ceiling == "team"
		not key_may(action, {"space": space("project", []), "target": {"type": "source"}})
	}
}
