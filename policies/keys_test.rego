package keystone_test

api_key(scope) := {"kind": "key", "id": "k", "organisation_id": "acme", "key": {"scope": scope, "creator_id": "cy"}}

key_may(action, resource) if ask(api_key("read_write"), action, resource).allow

granting(level, facts) := {"space": space(level, []), "target": object.union(
	{"change": "grant.set", "principal_type": "group", "grant_role": "reader", "people": [{"role": "member"}]},
	facts,
)}

joining(facts) := {"target": object.union(
	{"type": "group", "change": "membership.add", "group_roles": ["writer"], "people": [{"id": "bo", "role": "member"}]},
	facts,
)}

changing_role(facts) := {"target": object.union(
	{"type": "user", "id": "bo", "role": "guest", "new_role": "member", "changed_fields": ["role"]},
	facts,
)}

test_a_key_reaches_the_content_of_the_organisation_space_up_to_team if {
	reads(api_key("read"), space("organisation", [])).ceiling == "team"
	not reads(api_key("read_write"), space("project", [])).allow
	not reads(api_key("read_write"), space("personal", [])).visible
	not reads(api_key("read_write"), object.union(space("organisation", []), {"organisation_id": "other"})).visible
}

test_a_key_manages_the_sources_of_a_space_that_a_key_created_and_does_not_read_them if {
	made := object.union(space("project", []), {"created_by_key": true})
	source := {"type": "source", "id": "r"}
	key_may("context:space:admin", {"space": made, "target": source})
	not key_may("context:space:read", {"space": made, "target": {"purpose": "retrieval"}})
	not key_may("context:space:write", {"space": made, "target": {"type": "document"}})
	not ask(api_key("read_write"), "context:space:read", {"space": space("project", []), "target": source}).visible
}

test_a_key_is_no_administrator if {
	every action in ["org:admin", "org:owner", "deployment:operate", "user:create", "user:delete", "space:confirm"] {
		not key_may(action, {})
	}
}

test_a_read_key_writes_nothing if {
	every question in [
		["space:create", {}],
		["group:write", {}],
		["group:write", joining({})],
		["user:update", changing_role({})],
		["space:manage", granting("project", {})],
		["context:space:write", {"space": space("organisation", [])}],
		["context:space:admin", {"space": space("organisation", []), "target": {"type": "source"}}],
	] {
		key_may(question[0], question[1])
		not ask(api_key("read"), question[0], question[1]).allow
	}
}

test_a_change_without_its_facts_is_denied if {
	not key_may("space:manage", {"space": space("project", [])})
	not key_may("group:write", {"target": {"type": "group"}})
	not key_may("user:update", {"target": {"type": "user", "role": "guest", "new_role": "member"}})
}

test_a_key_changes_only_the_roles_of_guests_and_members if {
	every facts in [
		{"new_role": "admin"},
		{"new_role": "owner"},
		{"role": "admin"},
		{"id": "cy"},
		{"changed_fields": ["role", "disabled"]},
		{"organisation_space_roles": ["admin"]},
	] {
		not key_may("user:update", changing_role(facts))
	}
}

test_a_key_makes_no_space_admin if {
	not key_may("space:manage", granting("project", {"grant_role": "admin"}))
	not key_may("group:write", joining({"group_roles": ["admin", "reader"]}))
	key_may("group:write", joining({"group_roles": ["admin"], "change": "membership.remove"}))
}

test_a_key_leaves_administrators_and_its_creator_alone if {
	every people in [[{"role": "member"}, {"role": "admin"}], [{"role": "owner"}], [{"id": "cy", "role": "member"}]] {
		every verb in ["set", "remove"] {
			not key_may("space:manage", granting("project", {"people": people, "change": concat(".", ["grant", verb])}))
		}
		every change in ["membership.add", "membership.remove"] {
			not key_may("group:write", joining({"people": people, "change": change}))
		}
		not key_may("space:manage", granting("organisation", {"people": people, "principal_type": "user"}))
		key_may("space:manage", granting("organisation", {"people": people}))
	}
}

test_a_key_grants_nothing_to_a_service_account if {
	not key_may("space:manage", granting("project", {"principal_type": "service_account", "people": []}))
}

test_a_key_leaves_the_grant_of_the_organisation_alone if {
	every level in ["organisation", "project"] {
		every change in ["grant.set", "grant.remove"] {
			not key_may("space:manage", granting(level, {"principal_type": "organisation", "change": change}))
		}
	}
}
