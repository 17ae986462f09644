package queue

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/hunch/hunch/internal/broker"
)

// store is what JetStream holds for one batch: its jobs in the shared stream, a stream of its own for results, and a
// bucket for large messages. Once it is removed, a late worker has nowhere to leave anything.
type store struct {
	*broker.Conn
	id string
}

const (
	batchStream   = "BATCH_"
	submitterName = "submitter" // the consumer of results, which lives as long as the batch does
	// absence is how long a submitter may be out of touch before the server deletes its consumer.
	absence = 5 * time.Minute

	modelObject  = "model"
	objectHeader = "Hunch-Object" // names the object that holds a message's body
	lenHeader    = "Hunch-Batch-Len"
	mostInline   = 128 << 10
)

func (s store) name() string { return streamName(batchStream + s.id) }

// The subjects of a job, of its result, and of the marks of its tries alone. Each ends with the job's index.
func (s store) jobs(index string) string    { return subject("jobs." + s.id + "." + index) }
func (s store) results(index string) string { return subject("batch." + s.id + ".results." + index) }
func (s store) tries(index string) string   { return subject("batch." + s.id + ".tries." + index) }

// storeOf returns the store and the index that a job's subject names.
func (q *Queue) storeOf(job string) (_ store, index string) {
	id, index, _ := strings.Cut(strings.TrimPrefix(job, subject("jobs.")), ".")
	return store{q.conn, id}, index
}

func (s store) create(ctx context.Context) (results jetstream.Consumer, err error) {
	err = s.Replicated(ctx, func(ctx context.Context, replicas int) error {
		stream, err := s.JetStream.CreateStream(ctx, jetstream.StreamConfig{
			Name: s.name(), Subjects: []string{s.results("*"), s.tries("*")}, Retention: jetstream.WorkQueuePolicy, Replicas: replicas,
		})
		if err == nil {
			results, err = stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
				Durable: submitterName, FilterSubject: s.results("*"), AckWait: 2 * poll, InactiveThreshold: absence,
			})
		}
		if err == nil {
			_, err = s.JetStream.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: s.name(), Replicas: replicas})
		}
		return err
	})
	return results, err
}

// gone reports whether the server says that the batch has no submitter, or no store. It is false if the server cannot be asked.
func (s store) gone(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, poll)
	defer cancel()
	_, err := s.JetStream.Consumer(ctx, s.name(), submitterName)
	if err == nil {
		_, err = s.JetStream.ObjectStore(ctx, s.name())
	}
	return errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound)
}

func (s store) remove(ctx context.Context) error {
	unlessAbsent := func(err error) error {
		if errors.Is(err, jetstream.ErrStreamNotFound) || errors.Is(err, jetstream.ErrBucketNotFound) {
			return nil
		}
		return err
	}
	return broker.Retry(ctx, func(ctx context.Context) error {
		jobs, err := s.JetStream.Stream(ctx, streamName(jobsStream))
		if err == nil {
			err = jobs.Purge(ctx, jetstream.WithPurgeSubject(s.jobs("*")))
		}
		return errors.Join(unlessAbsent(err), unlessAbsent(s.JetStream.DeleteStream(ctx, s.name())), unlessAbsent(s.JetStream.DeleteObjectStore(ctx, s.name())))
	})
}

// inline is the most bytes that go in one message.
func (s store) inline() int { return int(min(s.NATS.MaxPayload()/2, mostInline)) }

// awaited makes it a passing error that a part of a batch is not found, since a replica that lags may be the one to
// answer. If the batch has really gone, whoever watches it ends the context.
func awaited(err error) error {
	if errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrObjectNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		return nats.ErrTimeout
	}
	return err
}

func (s store) withBucket(ctx context.Context, size int, use func(context.Context, jetstream.ObjectStore) error) error {
	return broker.RetryTransfer(ctx, size, func(ctx context.Context) error {
		bucket, err := s.JetStream.ObjectStore(ctx, s.name())
		if err == nil {
			err = use(ctx, bucket)
		}
		return awaited(err)
	})
}

func (s store) put(ctx context.Context, name string, body []byte) error {
	return s.withBucket(ctx, len(body), func(ctx context.Context, bucket jetstream.ObjectStore) error {
		_, err := bucket.Put(ctx, jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(s.inline())}}, bytes.NewReader(body))
		return err
	})
}

func (s store) get(ctx context.Context, name string) (body []byte, err error) {
	var info *jetstream.ObjectInfo
	if err := s.withBucket(ctx, 0, func(ctx context.Context, bucket jetstream.ObjectStore) (err error) {
		info, err = bucket.GetInfo(ctx, name)
		return err
	}); err != nil {
		return nil, err
	}
	err = s.withBucket(ctx, int(info.Size), func(ctx context.Context, bucket jetstream.ObjectStore) (err error) {
		body, err = bucket.GetBytes(ctx, name)
		return err
	})
	return body, err
}

// discard frees an object early. If it cannot, the object goes with the bucket.
func (s store) discard(ctx context.Context, name string) {
	if name == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, poll)
	defer cancel()
	if bucket, err := s.JetStream.ObjectStore(ctx, s.name()); err == nil {
		_ = bucket.Delete(ctx, name)
	}
}

// send stores a message once. A large body goes to the bucket, and the message's header then names it.
func (s store) send(ctx context.Context, message *nats.Msg) (sequence uint64, _ error) {
	id := rand.Text()
	if len(message.Data) > s.inline() {
		if err := s.put(ctx, id, message.Data); err != nil {
			return 0, err
		}
		message.Header.Set(objectHeader, id)
		message.Data = nil
	}
	err := broker.Retry(ctx, func(ctx context.Context) error {
		ack, err := s.JetStream.PublishMsg(ctx, message, jetstream.WithMsgID(id))
		if err == nil {
			sequence = ack.Sequence
		}
		return err
	})
	return sequence, err
}

func newMessage(subject string, body []byte) *nats.Msg {
	return &nats.Msg{Subject: subject, Data: body, Header: nats.Header{}}
}

// body is the inverse of send.
func (s store) body(ctx context.Context, message jetstream.Msg) ([]byte, error) {
	if name := message.Headers().Get(objectHeader); name != "" {
		return s.get(ctx, name)
	}
	return message.Data(), nil
}

// indexOf is the number that a subject ends with, or −1.
func indexOf(subject string) int {
	index, err := strconv.Atoi(subject[strings.LastIndexByte(subject, '.')+1:])
	if err != nil {
		return -1
	}
	return index
}

func cannotStore(what string, err error) error {
	return fmt.Errorf("cannot store %s in JetStream: %w", what, err)
}
