package keystone

# An API key belongs to the organisation and carries nobody's access. It holds no role: all that it may do is here.
key if input.subject.kind == "key"

key_space if input.space.level == "organisation"

key_space if {
	input.space.created_by_key
	input.target.type == "source"
}

key_reads if input.action in {"directory:read", "space:list"}

key_reads if {
	key_space
	input.action == "context:space:read"
}

key_reads if {
	not input.space
	input.action == "source:monitor"
}

key_reads if {
	key_space
	input.action == "source:monitor"
}

# Drafts are for those who may write, but a read key sees whatever a read_write key does.
key_reads if {
	key_space
	input.action == "context:space:write"
	input.target.purpose == "drafts"
}

key_reads if {
	input.space.level in {"organisation", "project"}
	input.action == "space:manage"
	input.target.purpose == "list"
}

key_writes if {
	not input.target
	input.action in {"group:write", "space:create"}
}

key_writes if {
	input.action == "group:write"
	input.target.change in {"membership.add", "membership.remove"}
}

key_writes if {
	input.action == "user:update"
	input.target.changed_fields == ["role"]
}

key_writes if {
	input.space.level in {"organisation", "project"}
	input.action == "space:manage"
	input.target.change in {"grant.set", "grant.remove"}
}

key_writes if {
	key_space
	input.action == "context:space:write"
	not key_reads
}

key_writes if {
	key_space
	input.action in {"context:space:admin", "source:sync"}
	input.target.type == "source"
}

permits contains "any key may read this" if {
	key
	key_reads
}

permits contains "a key may change this" if {
	key
	key_writes
}

denials contains "the key is read-only" if {
	key
	key_writes
	input.subject.key.scope != "read_write"
}

denials contains "a key reaches only the organisation space, and the sources of spaces that a key created" if {
	key
	not key_space
	some prefix in ["context:space:", "source:sync"]
	startswith(input.action, prefix)
}

denials contains "only a space's admins lower a classification" if {
	key
	input.action == "context:space:admin"
	input.target.type == "document"
}

ceilings contains "team" if key

sees contains "keys see the directory" if {
	key
	input.target.type in {"user", "group"}
}

sees contains "it is within a key's reach" if {
	key
	key_space
}

sees contains "keys see every project space, but not what it holds" if {
	key
	input.space.level == "project"
	not input.target.id
}

# These limits depend on who is an administrator, which groups hold one, and who holds an admin grant. A key can add
# to none of those, so no sequence of calls gets round them, and nor do calls made all at once.

# Whoever the change would reach, directly or through a group.
reached contains someone if some someone in input.target.people

reached contains input.target if input.target.type == "user"

protected(someone) if someone.role in {"admin", "owner"}

protected(someone) if someone.id == input.subject.key.creator_id

# Administrators administer the organisation space whatever their groups are granted there.
changes_no_administrator if {
	input.space.level == "organisation"
	input.target.principal_type == "group"
}

denials contains "a key cannot change an administrator or its creator, directly or through a group" if {
	key
	key_writes
	not changes_no_administrator
	some someone in reached
	protected(someone)
}

denials contains "a key cannot make an administrator" if {
	key
	input.target.new_role in {"admin", "owner"}
}

denials contains "a key cannot make a space admin" if {
	key
	input.target.grant_role == "admin"
}

denials contains "the group is the admin of a space, and a key cannot make a space admin" if {
	key
	input.target.change == "membership.add"
	"admin" in input.target.group_roles
}

denials contains "as a member they would administer the organisation space, and a key cannot make a space admin" if {
	key
	input.target.role == "guest"
	input.target.new_role != "guest"
	"admin" in input.target.organisation_space_roles
}

denials contains "a key cannot grant to a service account, whose token its creator may hold" if {
	key
	input.target.change == "grant.set"
	input.target.principal_type == "service_account"
}

denials contains "a key cannot change the grant of the whole organisation, which holds its administrators" if {
	key
	input.target.principal_type == "organisation"
}
