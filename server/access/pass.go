package access

import (
	"cmp"
	"context"
	"time"

	"cubist/cube/redact"
)

// A Pass is a credential that has been found good.
type Pass struct {
	Person Person // who comes, or who made the key
	Key    Key    // zero for the owner's token and the proxy's word

	while []context.Context
}

// Try returns the pass that a secret gives, or nil.
func (k *Keeper) Try(kind Kind, secret string) *Pass {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	key := k.keys[hash(secret)]
	if key == nil || key.value.Kind != kind || key.value.hasExpired() {
		return nil
	}
	maker := k.people[key.value.Maker]
	if maker == nil || !key.value.isBacked(maker.value) {
		return nil
	}
	return &Pass{maker.value, key.value, []context.Context{maker.ctx, key.ctx}}
}

// Owner returns the pass of the server's owner.
func (k *Keeper) Owner() *Pass { return k.passOf(func(p Person) bool { return p.ID == OwnerID }) }

// Vouched returns the pass of the person with a login. One who is new gets a role, unless that is [Stranger].
func (k *Keeper) Vouched(login string, role Role) (*Pass, error) {
	isThem := func(p Person) bool { return p.Login == login && login != "" }
	if pass := k.passOf(isThem); pass != nil {
		return pass, nil
	}
	if role == Stranger {
		return nil, ErrUnknown
	}
	_, err := k.Add(Person{Login: login, Role: role})
	if pass := k.passOf(isThem); pass != nil { // another request may have added them
		return pass, nil
	}
	return nil, cmp.Or(err, ErrUnknown)
}

func (k *Keeper) passOf(isThem func(Person) bool) *Pass {
	k.mutex.RLock()
	defer k.mutex.RUnlock()
	for _, person := range k.people {
		if isThem(person.value) {
			return &Pass{Person: person.value, while: []context.Context{person.ctx}}
		}
	}
	return nil
}

// Visitor returns who holds the pass, apart from their home and what a link opens.
func (p *Pass) Visitor() *Visitor {
	v := &Visitor{Role: p.Person.Role, ID: p.Person.ID, Name: p.Person.Name, Reveal: redact.Everything, Key: p.Key}
	switch p.Key.Kind {
	case Link:
		v.Role, v.ID, v.Name, v.Reveal = Guest, p.Key.ID, "Guest", p.Key.Reveal
	case Token:
		v.Role = p.Key.Role
	}
	return v
}

// Bind returns a context that also ends when the key expires or is revoked, or its person changes.
func (p *Pass) Bind(ctx context.Context) (bound context.Context, release func()) {
	bound, cancel := context.WithCancel(ctx)
	var stops []func() bool
	for _, condition := range p.while {
		stops = append(stops, context.AfterFunc(condition, cancel))
	}
	if !p.Key.Expires.IsZero() {
		stops = append(stops, time.AfterFunc(time.Until(p.Key.Expires.Time), cancel).Stop)
	}
	return bound, func() {
		for _, stop := range stops {
			stop()
		}
		cancel()
	}
}
