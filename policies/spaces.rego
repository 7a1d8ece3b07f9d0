package keystone

# The subject's roles in `input.space`, from wherever they come.
space_roles contains grant.role if {
	input.space.level != "personal"
	not guest_at_organisation_level
	some grant in input.space.grants
	not for_members_only(grant)
}

# A grant to the organisation reaches no guest and no service account.
for_members_only(grant) if {
	grant.principal_id == input.space.organisation_id
	not member
}

space_roles contains "reader" if {
	member
	input.space.level == "organisation"
}

space_roles contains "admin" if {
	administrator
	input.space.level == "organisation"
}

space_roles contains "admin" if {
	person
	input.space.owner_id == input.subject.id
}

# A group's grant must not open the organisation space to a guest who is in the group.
guest_at_organisation_level if {
	person
	not member
	input.space.level == "organisation"
}

default space_role := null

space_role := [role | some role in ["admin", "writer", "reader"]; role in space_roles][0] if not foreign

space_actions := {
	"reader": {"context:space:read", "space:accept"},
	"writer": {"context:space:read", "space:accept", "context:space:write"},
	"admin": {
		"context:space:read", "space:accept", "context:space:write",
		"context:space:admin", "space:manage", "source:sync",
	},
}

permits contains concat("", ["they hold the role ", space_role, " in the space"]) if {
	input.action in space_actions[space_role]
}

sees contains "they hold a role in the space" if space_role != null

administered_project if {
	administrator
	input.space.level == "project"
}

held_by_space if input.target.type == "file"

held_by_space if {
	input.target.type in {"source", "document"}
	input.target.id
}

sees contains "administrators see every project space, but not what it holds" if {
	administered_project
	not held_by_space
}

permits contains "administrators manage every project space" if {
	administered_project
	input.action in {"space:manage", "space:confirm"}
}

ceilings contains "restricted" if space_role == "admin"

ceilings contains "team" if {
	space_role in {"reader", "writer"}
	not keeps_sources_running
}

ceilings contains "private" if input.target.purpose == "retrieval"

# So that nobody can plant context on a colleague, a project is searched unasked only if someone they trust chose it.
default trusted := false

trusted if input.space.level in {"organisation", "personal"}

trusted if input.space.confirmed

trusted if input.space.accepted

trusted if input.space.created_by == input.subject.id
