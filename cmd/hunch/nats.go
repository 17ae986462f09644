package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/hunch/hunch/internal/broker"
)

// natsFlags say how to reach a NATS cluster.
type natsFlags struct{ remote broker.Remote }

// declare adds the flags. purpose is the usage of --nats.
func (n *natsFlags) declare(flags *pflag.FlagSet, purpose string) {
	// The URL is checked later, because the error for a flag repeats its value, and this may hold a password.
	flags.Var(checkedFlag{"URL,...", "a server's URL", pathFlag(&n.remote.URL).set}, "nats", purpose)
	flags.Var(pathFlag(&n.remote.Credentials), "nats-creds", "a NATS credentials file")
	flags.Var(pathFlag(&n.remote.CA), "nats-ca", "the authorities to trust for TLS, as PEM")
	flags.Var(pathFlag(&n.remote.Certificate), "nats-cert", "a client certificate for TLS, as PEM")
	flags.Var(pathFlag(&n.remote.Key), "nats-key", "that certificate's key, as PEM")
}

func (n *natsFlags) given() bool { return n.remote.URL != "" }

// settings checks the flags, and adds the secrets of the environment.
func (n *natsFlags) settings() (broker.Remote, error) {
	remote := n.remote
	if !n.given() {
		if remote != (broker.Remote{}) {
			return remote, misuse("--nats-creds, --nats-ca, --nats-cert and --nats-key need --nats URL")
		}
		return remote, nil
	}
	remote.User, remote.Password, remote.Token = os.Getenv("NATS_USER"), os.Getenv("NATS_PASSWORD"), os.Getenv("NATS_TOKEN")
	if err := remote.Check(); err != nil {
		return remote, misuse("%w", err)
	}
	return remote, nil
}
