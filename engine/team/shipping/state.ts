export type ShippingEvent = never;

export const shippingSlices = {};
