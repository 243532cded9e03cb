package thriftserver

import (
	"context"

	"github.com/hbrun/hbrun/internal/protocol/thrift2"
)

func (h handlerV2) ListNamespaces(context.Context) ([]string, error) {
	return h.backend.Engine.ListNamespaces(), nil
}

func (h handlerV2) ListNamespaceDescriptors(ctx context.Context) (descriptors []*thrift2.NamespaceDescriptor, _ error) {
	for _, name := range h.backend.Engine.ListNamespaces() {
		if descriptor, err := h.GetNamespaceDescriptor(ctx, name); err == nil { // the namespace may have been deleted
			descriptors = append(descriptors, descriptor)
		}
	}
	return descriptors, nil
}

func (h handlerV2) GetNamespaceDescriptor(_ context.Context, name string) (*thrift2.NamespaceDescriptor, error) {
	configuration, err := h.backend.Engine.GetNamespaceConfiguration(name)
	if len(configuration) == 0 {
		configuration = nil
	}
	return &thrift2.NamespaceDescriptor{Name: name, Configuration: configuration}, h.convertError(err)
}

func (h handlerV2) CreateNamespace(ctx context.Context, descriptor *thrift2.NamespaceDescriptor) error {
	if err := h.backend.Engine.CreateNamespace(descriptor.Name); err != nil {
		return h.convertError(err)
	}
	return h.ModifyNamespace(ctx, descriptor)
}

func (h handlerV2) ModifyNamespace(_ context.Context, descriptor *thrift2.NamespaceDescriptor) error {
	return h.convertError(h.backend.Engine.SetNamespaceConfiguration(descriptor.Name, descriptor.Configuration))
}

func (h handlerV2) DeleteNamespace(_ context.Context, name string) error {
	return h.convertError(h.backend.Engine.DeleteNamespace(name))
}
