name: messaging
title: Mail and messages (Resend, Nodemailer, SendGrid, Postmark, Twilio, Slack)
language: typescript
modules: [resend, nodemailer, "@sendgrid/mail", postmark, twilio, "@slack/web-api", "@slack/bolt", "@slack/webhook"]
checked: "resend 6.45.0, @sendgrid/mail 8.1.6, @slack/web-api 8.8.0"

sends: ["{send,sendMail,sendMultiple,sendEmail*}", "{messages,calls}.create", chat.postMessage]
