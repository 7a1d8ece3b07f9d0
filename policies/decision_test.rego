package keystone_test

import data.keystone

someone(role) := {"kind": "person", "id": "ana", "organisation_id": "acme", "role": role}

space(level, roles) := {
	"id": "s",
	"organisation_id": "acme",
	"level": level,
	"grants": [{"role": role} | some role in roles],
}

ask(subject, action, resource) := answer if {
	answer := keystone.decision with input as object.union({"subject": subject, "action": action}, resource)
}

reads(subject, facts) := ask(subject, "context:space:read", {"space": facts})

test_members_read_the_organisation_space_and_guests_do_not if {
	reads(someone("member"), space("organisation", [])).allow
	not reads(someone("guest"), space("organisation", ["reader"])).allow
	not reads(someone("superuser"), space("organisation", [])).allow
}

test_each_role_includes_those_before_it if {
	actions := ["context:space:read", "context:space:write", "context:space:admin"]
	every rank, role in ["reader", "writer", "admin"] {
		every needed, action in actions {
			expected := rank >= needed
			ask(someone("guest"), action, {"space": space("project", [role])}).allow == expected
		}
	}
}

test_an_administrator_manages_a_project_but_does_not_read_it if {
	ask(someone("owner"), "space:manage", {"space": space("project", [])}).allow
	answer := reads(someone("owner"), space("project", []))
	[answer.allow, answer.visible, answer.ceiling] == [false, true, null]
	every target in [{"type": "source", "id": "x"}, {"type": "document", "id": "x"}, {"type": "file"}] {
		not ask(someone("owner"), "context:space:read", {"space": space("project", []), "target": target}).visible
	}
}

test_a_personal_space_is_its_owners_alone if {
	not reads(someone("owner"), object.union(space("personal", ["admin"]), {"owner_id": "bo"})).visible
	reads(someone("guest"), object.union(space("personal", []), {"owner_id": "ana"})).ceiling == "restricted"
}

test_ceilings if {
	reads(someone("member"), space("project", ["writer"])).ceiling == "team"
	reads(someone("member"), space("project", ["reader", "admin"])).ceiling == "restricted"
	retrieval := {"space": space("project", ["admin"]), "target": {"purpose": "retrieval"}}
	ask(someone("member"), "context:space:read", retrieval).ceiling == "private"
}

test_nothing_crosses_an_organisation if {
	answer := reads(someone("owner"), object.union(space("project", ["admin"]), {"organisation_id": "other"}))
	[answer.allow, answer.visible] == [false, false]
}

test_an_unknown_action_is_denied if {
	not ask(someone("owner"), "context:space:own", {"space": space("project", ["admin"])}).allow
}

test_only_an_owner_makes_or_changes_an_owner if {
	every target in [{"role": "owner"}, {"role": "member", "new_role": "owner"}] {
		resource := {"target": object.union({"type": "user"}, target)}
		not ask(someone("admin"), "user:update", resource).allow
		ask(someone("owner"), "user:update", resource).allow
	}
}

test_only_the_operator_changes_the_operator if {
	resource := {"target": {"type": "user", "role": "owner", "operator": true}}
	not ask(someone("owner"), "user:update", resource).allow
	ask(object.union(someone("owner"), {"operator": true}), "user:update", resource).allow
}

test_a_project_is_trusted_once_confirmed_accepted_or_made if {
	not reads(someone("member"), space("project", ["reader"])).trusted
	every fact in [{"confirmed": true}, {"accepted": true}, {"created_by": "ana"}] {
		reads(someone("member"), object.union(space("project", ["reader"]), fact)).trusted
	}
}

test_the_strictest_collaboration_policy_wins if {
	one := keystone.features with input as {"policies": [{"memory": true}, {"memory": false}]}
	[one.memory, one.handoffs] == [false, true]
	everything := keystone.features with input as {"policies": [{"collaboration": false}]}
	[everything.memory, everything.events] == [false, true]
}

test_a_grant_to_the_organisation_reaches_only_its_members if {
	granted := object.union(space("project", []), {"grants": [{"principal_id": "acme", "role": "reader"}]})
	reads(someone("member"), granted).allow
	reads(someone("owner"), granted).allow
	not reads(someone("guest"), granted).visible
	not reads({"kind": "service_account", "id": "ci", "organisation_id": "acme"}, granted).visible
}
