name: stripe
title: Stripe
language: typescript
modules: [stripe]
checked: "stripe 23.4.0"

sends: ["{charges,paymentIntents,refunds,transfers,payouts,invoiceItems,subscriptions}.create", invoices.pay]
